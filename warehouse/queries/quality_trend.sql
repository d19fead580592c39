-- Each whole run's rates, by target, newest first. `questions` keeps the team's `own` apart from those that were `made`
-- for an outside target.
-- `unfaithful` is wrong or suspect, so it includes the judge's false alarms. Each `_low` and `_high` is an end of
-- Wilson's 95% interval. A case counts once, however often it was asked.
with whole as (
    select run_id from lane_summaries
    where scope in ('full', 'nightly')
    group by target, candidate, run_id
    qualify target <> 'builtin' or count(*) = max(count(*)) over (partition by target, candidate)
),
-- Earlier versions stored the cases that `core init` copies as written. A later run says which those are.
-- Until there is one, a bare workspace's are known by mounting no knowledge, in a run that names no document.
self_tests as (
    select lane, case_id, prompt, max(recorded_at) as known_at from case_results
    where origin = 'generated' and lane in (select lane from lane_summaries where written_total > 0)
    group by all
),
cases as (
    select
        target,
        run_id,
        if(origin = 'written', 'own', 'made') as questions,
        max(recorded_at) as recorded_at,
        avg((outcome = 'correct')::int) as correct,
        avg((outcome in ('wrong', 'suspect'))::int) as unfaithful,
        avg((outcome = 'wrong')::int) as wrong,
        avg((outcome = 'refused')::int) as refused,
        avg((outcome in ('unverified', 'error'))::int) as unjudged,
        avg(retrieved::int) as hit
    from case_results left join self_tests using (lane, case_id, prompt)
    where run_id in (from whole) and outcome <> 'set_aside' and (origin = 'written' or target <> 'builtin')
        and not coalesce(origin = 'written' and recorded_at < known_at, false)
        and (len(knowledge_pack_ids) is distinct from 0 or run_id in (select run_id from case_results where document > ''))
    group by target, run_id, questions, lane, case_id
),
rates as (
    select target, run_id, questions, max(recorded_at) as recorded_at, count(*) as n,
        avg(columns(* exclude (target, run_id, questions, recorded_at)))
    from cases
    group by target, run_id, questions
)
select
    target,
    questions,
    recorded_at,
    n as cases,
    round(correct, 3) as correct_rate,
    round(abs(n * correct + 1.9208 - 1.96 * sqrt(n * correct * (1 - correct) + 0.9604)) / (n + 3.8416), 3) as correct_low,
    round((n * correct + 1.9208 + 1.96 * sqrt(n * correct * (1 - correct) + 0.9604)) / (n + 3.8416), 3) as correct_high,
    round(unfaithful, 3) as unfaithful_rate,
    round(abs(n * unfaithful + 1.9208 - 1.96 * sqrt(n * unfaithful * (1 - unfaithful) + 0.9604)) / (n + 3.8416), 3) as unfaithful_low,
    round((n * unfaithful + 1.9208 + 1.96 * sqrt(n * unfaithful * (1 - unfaithful) + 0.9604)) / (n + 3.8416), 3) as unfaithful_high,
    round(wrong, 3) as wrong_rate,
    round(refused, 3) as refused_rate,
    round(unjudged, 3) as unjudged_rate,
    round(hit, 3) as hit_rate,
    run_id
from rates
order by target, recorded_at desc, questions desc
