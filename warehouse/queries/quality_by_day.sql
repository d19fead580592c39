-- Each day's last whole run, by target and by the document that holds the answer. Days are in UTC.
-- `questions` keeps the team's own apart from those that CORE makes for an outside target.
with whole as (
    select target, run_id, max(recorded_at) as ended from lane_summaries
    where scope in ('full', 'nightly')
    group by target, candidate, run_id
    qualify target <> 'builtin' or count(*) = max(count(*)) over (partition by target, candidate)
),
days as (
    select target, ended::date as day, arg_max(run_id, ended) as run_id from whole group by all
)
select
    target,
    if(origin = 'written', 'own', 'made') as questions,
    coalesce(document, 'lane ' || lane) as document,
    day,
    count(*) as answers,
    count(*) filter (outcome = 'correct') as correct
from case_results join days using (target, run_id)
where outcome <> 'set_aside' and (origin = 'written' or target <> 'builtin')
group by all
order by day, target, questions desc, document
