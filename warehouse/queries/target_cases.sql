-- Each case that an outside target did not always get right in its latest full run, with its pass rate.
with latest as (
    select arg_max(run_id, recorded_at) as run_id from runs where target <> 'builtin' and scope = 'full' group by target
)
select
    target,
    lane,
    case_id,
    prompt,
    avg((outcome = 'correct')::int) as pass_rate,
    bool_or(outcome = 'correct') as flaky,
    list(outcome order by repeat) as outcomes,
    max(detail) as detail
from case_results join latest using (run_id)
group by target, lane, case_id, prompt
having pass_rate < 1
order by target, bool_or(outcome = 'wrong') desc, lane, case_id
