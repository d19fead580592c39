-- Each version of each pack: source digest -> mastery report -> candidate -> release.
with seen as (
    select family, pack_id, pack_source_sha256, report_sha256, ratified, candidate, recorded_at from ratifications
    union all
    select family, pack_id, pack_source_sha256, report_sha256, true, candidate, recorded_at from candidate_packs
),
versions as (
    select * exclude (recorded_at), min(recorded_at) as first_seen
    from seen
    group by all
)
select
    family, pack_id, pack_source_sha256, report_sha256, ratified, versions.candidate,
    releases.number as release, releases."at" as released_at
from versions left join releases on releases.candidate = versions.candidate
-- A report with no candidate is shown only if it never became part of one.
qualify versions.candidate is not null or count(versions.candidate) over (partition by report_sha256) = 0
order by family, pack_id, first_seen desc, release desc
