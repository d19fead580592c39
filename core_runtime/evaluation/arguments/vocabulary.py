"""The words of generated arguments. No two that can meet in one argument imply or exclude each other."""


def _list(text: str) -> tuple[str, ...]:
    return tuple(item.strip() for item in text.split(","))


FEMALE_NAMES = _list("Ada, Mina, Erin, Fiona, Greta, Nadia, Priya, Sofia, Olga, Helen, Ingrid, Laura")
MALE_NAMES = _list("Ben, Omar, Carlos, Dmitri, Hugo, Ivan, Kenji, Liam, Pablo, Tariq, Felix, Gareth")
NAMES = FEMALE_NAMES + MALE_NAMES
TITLED_NAMES = _list(
    "Dr. Lee, Dr. Okafor, Mr. Novak, Mr. Silva, Mrs. Patel, Mrs. Dubois, Ms. Tanaka, Ms. Moreno, Prof. Weiss, "
    "Professor Haddad, Captain Reyes, Maria Kowalski, Peter Lindgren"
)
PET_NAMES = _list("Rex, Pip, Tib, Nemo, Fido, Milo, Luna, Ziggy, Coco, Otto")
ANIMALS = _list("the fox, the hen, the cat, the rabbit, the bear, the lion, the squirrel, the cow, the owl, the goat")
PLACES = _list("the museum, the harbour, the library, the castle, the market, the theatre, the garden, the bakery")
LETTERS = _list("p, q, r, s, t, u, w")

PERSON_ADJECTIVES = _list(
    "kind, quiet, brave, hungry, tidy, curious, honest, busy, healthy, famous, punctual, cheerful, young, wealthy"
)
# For nouns such as "hero", "thief" and "child", which hint at some of the adjectives above.
NEUTRAL_ADJECTIVES = _list("hungry, tidy, busy, cheerful, healthy")
THING_ADJECTIVES = _list("furry, green, round, heavy, wet, noisy, cold, slow, young, hungry, rare, clean")
STATUSES = _list("verified, eligible, insured, active, exempt, invited, vaccinated, employed, married")

# A noun is "singular/plural", or its singular alone if it adds -s.
ROLES = _list(
    "pilot, poet, chef, nurse, farmer, voter, dentist, cyclist, engineer, gardener, lawyer, singer, swimmer, "
    "architect, tenant, volunteer, editor, plumber"
)
CLIENTS = _list("customer, passenger, student, applicant, subscriber, tourist, investor, driver")
SPELLED_ROLES = _list(
    "spy/spies, witness/witnesses, coach/coaches, secretary/secretaries, hero/heroes, thief/thieves, "
    "midwife/midwives, fisherman/fishermen, attorney/attorneys, boss/bosses, celebrity/celebrities"
)
# These exclude one another, so an argument takes one at most.
IRREGULAR_CREATURES = _list(
    "mouse/mice, goose/geese, ox/oxen, wolf/wolves, sheep/sheep, deer/deer, calf/calves, louse/lice, fish/fish, "
    "child/children, woman/women, man/men"
)
CREATURE_ROLES = _list("prisoner, passenger, champion, visitor, climber, traveller, survivor, neighbour")
MADE_UP_NOUNS = _list(
    "blicket, toma, wug, fendle, glorp, snarg, plonter, quib, vorn, zib, drindle, mib, dax/daxes, "
    "wumpus/wumpuses, zorpus/zorpuses, tulpus/tulpuses, florch/florches, grish/grishes, smeeb, krell"
)

# A verb is "third person/base".
ANIMAL_VERBS = _list("chases/chase, visits/visit, feeds/feed, likes/like, watches/watch, carries/carry, licks/lick")
PLACE_VERBS = _list("visits/visit, likes/like, paints/paint, owns/own, cleans/clean, photographs/photograph")

# An event is "subject/verb/base" or "subject/copula/complement". Each has a subject of its own.
PRESENT_EVENTS = _list(
    "it/rains/rain, the alarm/sounds/sound, the pump/runs/run, the lamp/glows/glow, the valve/leaks/leak, "
    "the dog/barks/bark, the kettle/boils/boil, the ferry/sails/sail, the printer/jams/jam, the baby/cries/cry, "
    "the choir/sings/sing, the door/is/open, the tank/is/full, the floor/is/wet, the match/is/cancelled, "
    "the shop/is/busy, the train/is/late, the road/is/icy, the soup/is/hot, the report/is/ready, "
    "the windows/are/clean, the apples/are/ripe"
)
PAST_EVENTS = _list(
    "it/snowed/snow, the butler/lied/lie, the maid/left/leave, the guard/slept/sleep, the bell/rang/ring, "
    "the ship/sank/sink, the engine/stopped/stop, the parcel/arrived/arrive, the baby/cried/cry, the team/won/win, "
    "the pond/froze/freeze, the gate/was/open, the safe/was/empty, the bus/was/late, the cellar/was/dark, "
    "the plates/were/clean"
)
