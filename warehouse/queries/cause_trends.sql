-- Why each run's bad answers were bad, and retrieval's hit rate, for the targets that give contexts. Newest first.
with answers as (
    select *, outcome in ('wrong', 'suspect', 'refused') as is_bad from case_results where target <> 'builtin'
)
select
    target,
    max(recorded_at) as recorded_at,
    count(*) as answers,
    count(*) filter (is_bad) as bad,
    count(*) filter (cause = 'retrieval') as retrieval,
    count(*) filter (cause = 'stale_index') as stale_index,
    count(*) filter (cause = 'generation') as generation,
    count(*) filter (is_bad and cause is null) as unexplained,
    round(avg(retrieved::int) filter (repeat = 0 and lane <> 'register'), 3) as hit_rate,
    run_id
from answers
group by target, run_id
having count(retrieved) + count(cause) > 0
order by target, 2 desc
