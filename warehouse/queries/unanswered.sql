-- Every served turn that got no answer, grouped by likeness, commonest first. Greetings and thanks are left out.
-- A wording joins the commonest one that shares half of its stems, or a quarter of them and its first offer.
-- Turns journalled without their text are counted in one last row.
with unanswered as (
    select *, trim(regexp_replace(lower(strip_accents(prompt)), '[^\pL\pN]+', ' ', 'g')) as wording
    from turns
    where route = 'turn' and intent != 'small_talk' and (refusal_reason is not null or verdict = 'unknown')
),
wordings as (
    select
        wording,
        mode(offer_ids[1] order by offer_ids[1]) as offer,
        row_number() over (order by count(*) desc, length(wording), wording) as place,
        list_distinct([
            left(rtrim(word, 's'), 5) for word in string_split(wording, ' ')
            if not regexp_full_match(word, '.|an|the|am|is|are|was|be|do|does|did|can|could|should|will|would|me|my|we'
                '|our|you|your|it|this|that|there|what|whats|how|when|where|who|why|which|of|to|in|on|for|at|with|about'
                '|and|or|if|get|have|has|tell|please|define|mean')
        ]) as stems
    from unanswered
    where not redacted
    group by wording
),
stems as (select place, offer, len(stems) as size, unnest(stems) as stem from wordings),
pairs as (
    select one.place, other.place as leader, one.offer = other.offer as same_offer,
        count(*) / (one.size + other.size - count(*)) as likeness
    from stems one join stems other on one.stem = other.stem and other.place < one.place
    group by one.place, other.place, same_offer, one.size, other.size
),
leaders as (select place, min(leader) as leader from pairs where likeness >= if(same_offer, 0.25, 0.5) group by place)
select
    if(redacted, '(redacted: serve with --include-content)', arg_min(prompt, (place, prompt))) as question,
    count(*) as asked,
    count(distinct conversation) as conversations,
    list(distinct prompt order by prompt) filter (not redacted) as wordings,
    list_sort(list(distinct coalesce(refusal_reason, 'undecided'))) as reasons,
    mode(offer_ids[1] order by offer_ids[1]) as closest,
    max(recorded_at) as last_asked
from unanswered left join wordings using (wording) left join leaders using (place)
group by coalesce(leader, place), redacted
order by redacted, asked desc, question
