-- Each lane's outcomes, run by run, newest first. Smoke runs sample the cases and are left out.
-- `written` is people's questions, `derived` the packs' own rows and `generated` the library's self-tests. The columns
-- after them add all three, so they show a change but say nothing of use.
select
    lane,
    recorded_at,
    left(candidate, 12) as candidate,
    status,
    written_correct || ' of ' || written_total as written,
    derived_correct || ' of ' || derived_total as derived,
    generated_correct || ' of ' || generated_total as "generated",
    correct,
    refused,
    wrong,
    error,
    correct - lag(correct) over (partition by target, lane, scope order by recorded_at) as correct_change,
    round(wrong_upper_95, 5) as wrong_upper_95,
    unverified,
    target,
    suspect
from lane_summaries
where scope <> 'smoke'
order by target <> 'builtin', target, lane, recorded_at desc
