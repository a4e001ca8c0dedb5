// Presses the links that unfold a page's sections. Where one folds again as the next unfolds, its content is kept.
({ rest }) => {
  const sections = new Map();  // by its link's address: its group, and the most that it has shown

  // From the link to the next of its group.
  const rangeOf = (href, group) => {
    const links = [...document.links].filter(link => group.includes(link.href));
    const at = links.findIndex(link => link.href === href), range = new Range();
    if (at < 0) return null;
    const next = links.slice(at).find(link => link.href !== href);
    range.setStartAfter(links[at]);
    if (next) range.setEndBefore(next); else range.setEndAfter(document.body.lastChild);
    return range;
  };

  return {
    noteSection({ href, group }) {
      const range = rangeOf(href, group), size = range?.toString().length ?? 0;
      if (size > (sections.get(href)?.size ?? 0)) sections.set(href, { group, size, content: range.cloneContents() });
    },
    async pressLink(href) {
      [...document.links].find(link => link.href === href)?.click();
      await rest();
    },
    restoreSections() {
      for (const [href, { group, size, content }] of sections) {
        const range = rangeOf(href, group);
        if (range && range.toString().length < size) {
          range.deleteContents();
          range.insertNode(content);
        }
      }
    },
  };
}
