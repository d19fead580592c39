"""The table of bands: each is a shape of argument, its words, its distractors and how it ends."""

from collections.abc import Callable
from dataclasses import dataclass

from core_runtime.evaluation.arguments import class_forms as classes
from core_runtime.evaluation.arguments import clause_forms as clauses
from core_runtime.evaluation.arguments import vocabulary as words
from core_runtime.evaluation.arguments.distractors import about_classes, about_events, about_individuals
from core_runtime.evaluation.arguments.draw import Argument, Cast, Claim, Draw

_PLAIN = Cast()
_LETTERS = Cast(events=words.LETTERS)
_PAST = Cast(events=words.PAST_EVENTS)
_CONTRACTED = Cast(contracted=True)
_TITLED = Cast(individuals=words.TITLED_NAMES)
_SPELLED = Cast(adjectives=words.NEUTRAL_ADJECTIVES, nouns=words.SPELLED_ROLES)
_IRREGULAR = Cast(
    individuals=words.PET_NAMES,
    adjectives=words.NEUTRAL_ADJECTIVES,
    lead_nouns=words.IRREGULAR_CREATURES,
    nouns=words.CREATURE_ROLES,
)
_MADE_UP = Cast(individuals=words.PET_NAMES, adjectives=words.THING_ADJECTIVES, nouns=words.MADE_UP_NOUNS)
_ANIMALS = Cast(individuals=words.ANIMALS, adjectives=words.THING_ADJECTIVES)
_CLIENTS = Cast(adjectives=words.STATUSES, nouns=words.CLIENTS)


@dataclass(frozen=True, slots=True)
class Band:
    """`asks` is how often a conclusion that can be put as a question is put as one."""

    name: str
    form: Callable[[Draw], Argument]
    distractor: Callable[[Draw], Claim]
    cast: Cast = _PLAIN
    asks: float = 0.15


BANDS = (
    Band("modus_ponens", clauses.modus_ponens, about_events),
    Band("modus_tollens", clauses.modus_tollens, about_events),
    Band("affirming_the_consequent", clauses.affirming_the_consequent, about_events),
    Band("denying_the_antecedent", clauses.denying_the_antecedent, about_events),
    Band("conditional_chain", clauses.chain, about_events),
    Band("hypothetical_syllogism", clauses.hypothetical_syllogism, about_events),
    Band("trailing_if", clauses.trailing_if, about_events),
    Band("only_if", clauses.only_if, about_events),
    Band("unless", clauses.unless, about_events),
    Band("if_and_only_if", clauses.biconditional, about_events),
    Band("either_or", clauses.disjunction, about_events),
    Band("dilemma", clauses.dilemma, about_events),
    Band("compound_condition", clauses.compound_condition, about_events),
    Band("sentence_negation", clauses.sentence_negation, about_events),
    Band("mixed_connectives", clauses.mixed_connectives, about_events),
    Band("letters", clauses.conditional, about_events, _LETTERS, asks=0),
    Band("past_tense", clauses.mixed_connectives, about_events, _PAST),
    Band("contractions", clauses.conditional, about_events, _CONTRACTED),
    Band("inconsistent_clauses", clauses.clashing_clauses, about_events),
    Band("both_either_neither_subjects", clauses.paired_subjects, about_individuals),
    Band("both_either_neither_properties", clauses.paired_properties, about_individuals),
    Band("not_both", clauses.not_both, about_individuals),
    Band("personal_pronouns", clauses.personal_pronoun, about_individuals),
    Band("valid_syllogism", classes.valid_syllogism, about_classes),
    Band("refuted_syllogism", classes.refuted_syllogism, about_classes),
    Band("any_syllogism", classes.any_syllogism, about_classes),
    Band("existential_import", classes.existential_import, about_classes),
    Band("conversion", classes.conversion, about_classes),
    Band("sorites", classes.sorites, about_classes),
    Band("not_all", classes.not_all, about_classes),
    Band("only", classes.only, about_classes),
    Band("relative_clauses", classes.relative_clause, about_classes),
    Band("regular_plurals", classes.class_chain, about_classes),
    Band("plural_spellings", classes.class_chain, about_classes, _SPELLED),
    Band("irregular_plurals", classes.class_chain, about_classes, _IRREGULAR),
    Band("made_up_plurals", classes.class_chain, about_classes, _MADE_UP),
    Band("names_and_titles", classes.instance, about_classes, _TITLED),
    Band("closing_questions", classes.instance, about_classes, asks=1),
    Band("class_verbs", classes.class_verb, about_classes),
    Band("class_contractions", classes.relative_clause, about_classes, _CONTRACTED),
    Band("verb_direction", classes.verb_direction, about_individuals, _ANIMALS),
    Band("verb_rules", classes.verb_rule, about_individuals, _ANIMALS),
    Band("adjective_things", classes.adjective_things, about_individuals, _ANIMALS),
    Band("adjective_people", classes.adjective_people, about_individuals),
    Band("someone_rules", classes.someone_rule, about_individuals),
    Band("something_rules", classes.something_rule, about_individuals, _ANIMALS),
    Band("a_customer_the_customer", classes.class_rule, about_individuals, _CLIENTS),
    Band("inconsistent_classes", classes.clashing_classes, about_classes),
)
