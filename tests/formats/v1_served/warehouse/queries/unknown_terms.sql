-- The terms that people asked about and no pack held, most asked first.
-- Turns journalled without their text are counted in one last row. A side-by-side comparison is left out.
select
    if(redacted, '(redacted: serve with --include-content)', lower(blocking_text)) as term,
    count(*) as asked,
    count(distinct conversation) as conversations,
    max(recorded_at) as last_asked
from turns
where refusal_reason = 'unknown_term' and route = 'turn'
group by term, redacted
order by redacted, asked desc, term
limit 100
