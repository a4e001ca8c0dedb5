-- An expression: whether a host has grown so much that it may well judge an unchanged page anew, as after a first look.
-- If the page is not `is_read_alike`, the new settings or version are the likelier cause, until the host has doubled.
pages_now > pages_before * if(is_read_alike, 1.1, 2)
