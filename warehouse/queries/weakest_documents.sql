-- The documents that each target answers worst from, in its latest full run. `bad` is wrong, suspect or refused.
with latest as (
    select arg_max(run_id, recorded_at) as run_id from runs
    where scope in ('full', 'nightly') and run_id in (select run_id from lane_summaries)
    group by target
),
answers as (
    select *, outcome in ('wrong', 'suspect', 'refused') as is_bad
    from case_results join latest using (run_id)
    where document is not null and outcome <> 'set_aside'
)
select
    target,
    document,
    count(*) as answers,
    count(*) filter (is_bad) as bad,
    round(avg(is_bad::int), 3) as bad_rate,
    mode(section order by section) filter (is_bad) as worst_section,
    mode(cause order by cause) filter (is_bad) as commonest_cause,
    round(avg(retrieved::int), 3) as hit_rate
from answers
group by target, document
having bad > 0
order by target, bad desc, bad_rate desc, document
