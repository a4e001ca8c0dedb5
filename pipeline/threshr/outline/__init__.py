"""Work out once what each part of a page is. Cleaning, kinds, titles and fields only read the answer."""

from threshr.outline.outline import Known, Outline, outline_of

__all__ = ["Known", "Outline", "outline_of"]
