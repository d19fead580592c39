-- Each lane's outcomes, run by run, newest first. Smoke runs sample the cases and are left out.
select
    lane,
    recorded_at,
    left(candidate, 12) as candidate,
    status,
    correct,
    refused,
    wrong,
    error,
    correct - lag(correct) over (partition by lane, scope order by recorded_at) as correct_change,
    round(wrong_upper_95, 5) as wrong_upper_95
from lane_summaries
where scope <> 'smoke'
order by lane, recorded_at desc
