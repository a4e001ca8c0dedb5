-- The pages that are a copy or a part of one other page, which the site prefers. None has a title or prose of its own.
-- Two pages of one sort, such as a product's variants, differ in any line. Another form of a page, such as its diff or
-- its source, may have a few lines about itself.
-- Grain: one row per page.
-- Reads: compared_pages, originals, page_differences, page_verdicts
-- Only with: possible_copies
-- Columns: rank bigint, original text, is_of_listing boolean
with pairs as (
    select
        page_differences.*, page.url, other.url as original, other.lists as is_of_listing, has_echo_in_title,
        page.text_length > other.text_length as is_longer,
        page.type != 'html' and other.type = 'html' as is_download,
        is_download and other.lists and page.stem = other.stem and page.parameters > 0 as is_exported_list,
        page.type = other.type and (page.shape = other.shape or shared_in_place * 2 > shared) as is_same_sort,
        starts_with(page.url, other.url) and regexp_matches(page.url[len(other.url):len(other.url) + 1], '[/?&]')
            as is_child,
        coalesce(list_contains(page.names, other.name), false) as has_its_name,
        page.title = other.title as has_same_title,
        not has_same_title and other.title != '' and contains(page.title_words, other.title_words) as adds_to_title,
        -- As /commit/7.patch is of /commit/7. A longer file says more than the page that leads to it.
        is_download and page.stem = other.url and (has_same_title or adds_to_title) and own_lines <= 400 + shared
            as is_exported_page,
        has_same_title or adds_to_title or contains(other.title_words, page.title_words) and shared_without_labels > 0
            as has_its_title,
        (page.namesakes > 4 or page.is_numbered and page.series != other.series or has_echo_for_title or is_download)
            and (shared_without_labels > 0 or not differs) as lacks_title,
        case
            when page.demerits != other.demerits then other.demerits < page.demerits
            when starts_with(page.url, other.url) or starts_with(other.url, page.url) then other.url < page.url
            else (other.depth, other.rank) < (page.depth, page.rank)
        end as is_preferred
    from page_differences
    join compared_pages as page using (rank)
    join page_verdicts using (rank)
    join originals as other on other.rank = other_rank
    where page.type != 'html' or other.type = 'html'
),
covered as (
    select *, is_same_sort and banner > 0 and not differs as has_only_banner
    from pairs
    where own_prose <= if(is_download, 0.2 * prose, 0) and case
        when is_exported_list or is_exported_page then true
        when not (has_its_title or lacks_title) then false
        -- A filter that leaves nothing.
        when is_of_listing then is_child and has_its_name and has_its_title
            and shared_without_labels + other_facts = 0 and own_lines <= 200
        -- As "Oak chair XL" does. Another version's title may name the version.
        when is_same_sort and not (has_same_title or has_echo_in_title or has_its_name and not is_child) then false
        when not differs then shared > 0 or has_same_title
        when is_same_sort then is_child and other_facts = 0 and own_lines <= shared
        when own_lines > if(is_child, 400, 200) + shared then false
        when shared_prose = 0 and not lacks_title then has_its_name and own_facts = 0
        else own_facts = 0 or is_download or own_facts * 2 < shared_prose
    end
)
select
    copy.rank, min_by(copy.original, (-copy.shared_prose, copy.other_rank)) as original,
    bool_and(copy.is_of_listing) as is_of_listing
from covered as copy
left join covered as reverse on reverse.rank = copy.other_rank and reverse.other_rank = copy.rank
where case
    when copy.has_only_banner and copy.is_longer then true
    when reverse.has_only_banner and copy.banner = 0 then false
    when copy.adds_to_title and not copy.is_same_sort then not starts_with(copy.original, copy.url)
    else copy.is_preferred
end
group by copy.rank
