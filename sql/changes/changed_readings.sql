-- One batch of changed pages, each with its reading then and now, if it has one.
-- On a host that is too small for a template, `host_lines` are those that all of its pages gained or lost.
-- Grain: one row per url.
-- Reads: documents, page_readings, reading_bodies
-- Takes: batch_pages
with wanted as (
    select url, earlier_commit as commit from batch_pages
    union all
    select url, {{present}} from batch_pages where change != 'removed'
),
readings as (
    select url, host, commit, {'title': title, 'text': text, 'fields': fields, 'kind': kind, 'body': body} as reading
    from page_readings
    semi join wanted using (url, commit)
    left join reading_bodies using (url, commit)
),
small_hosts as (
    select host, count(*) as pages
    from documents
    where searchable and type = 'html' and host in (select host from batch_pages where change = 'edited')
    group by host
    having pages > 1 and pages < $settings.noise.min_pages
),
changed_lines as (
    select host, pages, line
    from (select *, unnest(split(reading.text, chr(10))) as line from readings join small_hosts using (host))
    where url in (select url from batch_pages where change = 'edited')
    group by host, pages, url, line
    having count(distinct commit) = 1
),
shared_lines as (
    select host, list(line) as host_lines
    from (select host, line from changed_lines group by host, pages, line having count(*) = pages)
    group by host
)
select
    url, change, reason, changed_at, coalesce(later.title, earlier.title, title, ''),
    coalesce(later.kind, earlier.kind, kind), host, earlier,
    if(later is null, null, struct_insert(later, host_lines := host_lines))
from batch_pages
left join (select url, reading as later from readings where commit = {{present}}) using (url)
left join (select url, reading as earlier from readings where commit != {{present}}) using (url)
left join shared_lines using (host)
order by turn, host, url
