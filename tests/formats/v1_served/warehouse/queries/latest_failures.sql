-- What failed in the most recent run that did not pass: gates, invariants, cases, and why it was blocked.
with latest as (
    select run_id, recorded_at as ended_at from runs where not passed order by recorded_at desc limit 1
),
failures as (
    select run_id, 'gate' as kind, family || '/' || pack_id as place, gate as name, detail
    from gate_results where not passed
    union all
    select run_id, 'invariant', lane, invariant, counterexample
    from invariant_results where status = 'failed'
    union all
    select run_id, 'case', lane, case_id, concat_ws(' ', prompt, '->', outcome || ':', detail)
    from case_results where failed
    union all
    select run_id, 'block', step, null, reason
    from blocks
)
select ended_at, kind, place, name, detail
from failures join latest using (run_id)
order by list_position(['gate', 'invariant', 'case', 'block'], kind), place, name
