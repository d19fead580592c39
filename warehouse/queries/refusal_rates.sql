-- The share of served turns that each release refused, in all and by reason, newest release first.
-- A side-by-side comparison repeats one prompt, and is left out. So are greetings and thanks.
with served as (select * from turns where route = 'turn' and intent != 'small_talk'),
totals as (
    select candidate, count(*) as turns, count(refusal_reason) as refused, max(recorded_at) as last_served
    from served
    group by candidate
),
counts as (
    select candidate, '(any)' as reason, refused from totals
    union all
    select candidate, refusal_reason, count(*) from served where refusal_reason is not null group by all
)
select left(candidate, 12) as release, reason, counts.refused, turns, round(counts.refused / turns, 4) as refusal_rate
from counts join totals using (candidate)
order by last_served desc, candidate, counts.refused desc, reason
