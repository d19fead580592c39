-- Each run's rates on the team's own questions, by target, newest first. Smoke runs are left out, and so are
-- cases that mount no knowledge, such as those that `core init --bare` copies.
-- `unfaithful` is wrong or suspect, so it includes the judge's false alarms. Each `_low` and `_high` is an end of
-- Wilson's 95% interval. A case counts once, however often it was asked.
with cases as (
    select
        target,
        run_id,
        max(recorded_at) as recorded_at,
        avg((outcome = 'correct')::int) as correct,
        avg((outcome in ('wrong', 'suspect'))::int) as unfaithful,
        avg((outcome = 'wrong')::int) as wrong,
        avg((outcome = 'refused')::int) as refused,
        avg((outcome in ('unverified', 'error'))::int) as unjudged,
        avg(retrieved::int) as hit
    from case_results
    where origin = 'written' and outcome <> 'set_aside' and len(knowledge_pack_ids) is distinct from 0
        and run_id in (select run_id from lane_summaries where scope <> 'smoke')
    group by target, run_id, lane, case_id
),
rates as (
    select target, run_id, max(recorded_at) as recorded_at, count(*) as n, avg(columns(* exclude (target, run_id, recorded_at)))
    from cases
    group by target, run_id
)
select
    target,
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
order by target, recorded_at desc
