"""Rearrange a page as a browser shows it: shadow roots, frames and streamed parts in place, each tab over its panel."""

from html import escape

from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser, LexborNode

from threshr.documents.nesting import check_nesting
from threshr.documents.signs import holds_any
from threshr.documents.streaming import place_streamed_parts
from threshr.records import software
from threshr.records.documents import TAB_LABEL

MAX_DEPTH = 10  # of shadow roots and frames within each other; what lies deeper is left out
MAX_TAB_LABEL = 80
MAX_TAB_SETS = 500

_TAB_ROW, _TAB_PANEL = software.role("tab-row"), software.role("tab-panel")


def composed(markup: str) -> tuple[LexborHTMLParser, str]:
    """Return the tree, and markup that matches it."""
    tree, is_changed = _with_inner_documents(markup, 0)
    is_changed |= place_streamed_parts(tree)
    if holds_any(markup, "tabpanel", *_TAB_ROW.signs):
        is_changed |= _label_panels(tree)
    return tree, (tree.html or "") if is_changed else markup


def _with_inner_documents(markup: str, depth: int) -> tuple[LexborHTMLParser, bool]:
    check_nesting(markup)
    tree = LexborHTMLParser(markup, options=LexborDocumentOptions.WO_EVENTS)
    if depth >= MAX_DEPTH or not holds_any(markup, "srcdoc", "shadowroot", "shadowRoot"):
        return tree, False
    nodes = tree.css("iframe[srcdoc], template[shadowrootmode], template[shadowroot]")
    for node in reversed(nodes):  # innermost first, so that each is whole before a slot takes it
        if node.tag == "iframe":
            inner = _with_inner_documents(f"<body>{node.attributes['srcdoc'] or ''}", depth + 1)[0]
            node.insert_after(_as_element(inner))
        else:
            _attach_shadow(node, depth)
    return tree, bool(nodes)


def _as_element(inner: LexborHTMLParser) -> LexborNode:
    """An inner document's body, without the metadata that would pass for the page's."""
    inner.strip_tags(["title", "meta", "base", "link", "style"])
    return _element(f"<div>{inner.body.inner_html if inner.body else ''}</div>")


def _attach_shadow(template: LexborNode, depth: int) -> None:
    """Replace the host's children with its shadow tree, whose slots take those children."""
    host, written = template.parent, template.html or ""
    # A serialised attribute holds no bare quote, so the tag ends at the first `>` outside quotes.
    start = written.index(">")
    while written.count('"', 0, start) % 2:
        start = written.index(">", start + 1)
    shadow = _with_inner_documents(f"<body>{written[start + 1 : -len('</template>')]}", depth + 1)[0]
    if host is None or shadow.body is None:
        return
    template.decompose()
    children = list(host.iter(include_text=True))
    assigned: dict[str, list[LexborNode]] = {}
    for child in children:
        assigned.setdefault(child.attributes.get("slot") or "" if child.is_element_node else "", []).append(child)
    for slot in shadow.css("slot"):
        taken = assigned.pop(slot.attributes.get("name") or "", [])
        if any(child.is_element_node or (child.text_content or "").strip() for child in taken):
            for fallback in list(slot.iter(include_text=True)):
                fallback.decompose(recursive=False)
            for child in taken:
                slot.insert_child(child)
    for child in children:
        child.decompose(recursive=False)
    for child in shadow.body.iter(include_text=True):
        host.insert_child(child)


def _label_panels(tree: LexborHTMLParser) -> bool:
    """A row of tabs says nothing of which text is whose, so each label moves into its panel."""
    pairs: list[tuple[LexborNode, LexborNode]] = []
    panels = {panel.id: panel for panel in tree.css("[role=tabpanel][id]")}
    for row in tree.css(f"[role=tablist], {_TAB_ROW.selector}")[:MAX_TAB_SETS]:
        tabs = row.css("[role=tab]") or [node for node in row.iter() if node.tag == "label"]
        named = [(tab, panel) for tab in tabs if (panel := panels.get(_controlled(tab))) is not None]
        following = [] if named else _panels_after(row)
        pairs += zip(tabs, following, strict=True) if len(tabs) == len(following) else named
    moved = set()
    for tab, panel in pairs:
        words = " ".join(tab.text(separator=" ").split())
        leads_away = any((link.attributes.get("href") or "#")[0] != "#" for link in tab.css("a[href]"))
        is_heading = tab.css_first("h1, h2, h3, h4, h5, h6") is not None  # an accordion's, which is in place
        first = panel.first_child
        if first is None or not 0 < len(words) <= MAX_TAB_LABEL or leads_away or is_heading or tab.mem_id in moved:
            continue
        if panel.text(strip=True) and not panel.text(separator=" ", strip=True).lstrip().startswith(f"{words} "):
            first.insert_before(_element(f'<p class="{TAB_LABEL}"><b>{escape(words)}</b></p>'))
        moved.add(tab.mem_id)
        tab.decompose(recursive=False)
    return bool(moved)


def _controlled(tab: LexborNode) -> str:
    attributes = tab.attributes
    return attributes.get("aria-controls") or (attributes.get("href") or "").removeprefix("#")


def _panels_after(row: LexborNode) -> list[LexborNode]:
    """The panels that follow a row of tabs, as its siblings or as the children of one."""
    panels: list[LexborNode] = []
    node = row.next
    while node is not None:
        if node.is_element_node:
            found = [node] if _is_panel(node) else [child for child in node.iter() if _is_panel(child)]
            if not found:
                break
            panels += found
        node = node.next
    return panels


def _is_panel(node: LexborNode) -> bool:
    attributes = node.attributes if node.is_element_node else {}
    return attributes.get("role") == "tabpanel" or _TAB_PANEL.is_in(attributes.get("class"))


def _element(markup: str) -> LexborNode:
    body = LexborHTMLParser(markup).body
    assert body is not None and body.first_child is not None
    return body.first_child
