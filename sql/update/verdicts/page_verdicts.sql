-- What each judged page is, by what it adds to its host. copies.sql then compares the content with single pages.
--   content   has text of its own             variant, alike   content that is half, or nearly all, another page's
--   listing   quotes or names other pages     view             is made of other pages' text, or of another list's
--   utility   has nothing at all
-- Grain: one row per page.
-- Reads: compared_pages, page_measures
with pages as (
    select
        *,
        -- A post under a linked heading looks like one entry, but says more than a summary, and names no page.
        seeming_kind = 'listing'
                and not (entries = 1 and not quotes_title and own_prose > greatest(400, 2 * quoted_prose))
            -- A short post is not a list of the teasers below it, if other pages list the post itself.
            or quoted_prose > 0 and quoted_prose >= 2 * own_prose and not is_listed_elsewhere
            or entries > 1 and namesakes > 2 and unique_prose = 0 and own_prose * 2 < text_length as lists,
        -- A file's markup spoils some of its sentences.
        if(type = 'html', 0, 0.2 * prose) as spoilt_prose,
        is_seed or has_price as must_stay
    from page_measures
    join (select * exclude (prose_length) from compared_pages) using (rank)
)
select
    rank, url, prose_length, lists, has_echo_for_title, has_echo_in_title, unique_prose <= spoilt_prose as may_be_copy,
    coalesce(if(lists, earlier_list, first_source), earlier_page) as source,
    -- Kept, so that the review can tell which verdicts were close.
    struct_pack(own_length, own_prose, quoted_prose, unlisted_prose) as measures,
    -- A link that calls it by its title shows that it is a page about the error.
    problem = 'soft_404' and (is_named_by_link or is_called_by_title) and unique_prose > 0 as is_no_error,
    case
        when is_kind_ruled then seeming_kind
        when lists and entries = 0 and length < 200 and not must_stay then 'utility'
        -- A list that cleaning has emptied is still the only way to other pages.
        when length + entries = 0 and url in (select found_via from compared_pages where url = stands_for)
            then 'listing'
        -- An empty tab has only the heading of the page that it belongs to.
        when length + entries = 0 and type = 'html' and repeats_title and parameters > 0 and not must_stay
            then 'utility'
        when earlier_page is not null and not must_stay and (
            only_repeats and (repeats_title or type != 'html')
            -- The results of a query, under the query's own words.
            or has_echo_for_title and parameters > 0 and not contains(lower(stem), title) and own_length * 2 < length
        ) then 'view'
        -- A few of its entries may be controls.
        when lists and own_entries * 4 < entries and unique_prose = 0 and (repeats_title or parameters > 0) then 'view'
        -- The same list at another version has other links, and says the same.
        when lists and repeats_title and namesake_share > 0.9 and not must_stay then 'view'
        when lists then 'listing'
        when sources > 1 and own_prose <= spoilt_prose and own_lines <= borrowed_prose and not has_price
            then if(is_seed or leads_to_source and namesakes = 1, 'listing', 'view')
        when length = 0 and type = 'html' and namesakes > 1 and not (must_stay or is_named_by_link) then 'utility'
        when own_length * 10 <= length and (repeats_title or has_echo_for_title) and not has_price then 'alike'
        -- A list of one entry, as many tags have. A page that only offers a file has neither its date nor its title.
        when entries > 0 and own_length + prose = 0 and (length > 0 or quotes_title) and not has_price then 'listing'
        when own_length * 2 <= length then 'variant'
        else 'content'
    end as verdict
from pages
