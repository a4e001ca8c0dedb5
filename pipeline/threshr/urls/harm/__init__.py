"""Links that change something when they are followed: `commands` judges a URL alone, and `links` a page's links."""

# Raise it when a URL alone may get another verdict, so that the known ones are judged again. For links, raise the
# parser's version too.
HARM_VERSION = 2
