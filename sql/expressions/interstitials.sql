-- What a site may send with status 200 in place of a page, as pages/problems.py lists it.
('bot_challenge', 'maintenance_page', 'login_required')
