"""The bands of generated arguments. A band is one category, whose results are reported separately."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from core_runtime.evaluation.arguments import class_forms as classes
from core_runtime.evaluation.arguments import clause_forms as clauses
from core_runtime.evaluation.arguments import vocabulary as words
from core_runtime.evaluation.arguments.distractors import about_classes, about_events, about_individuals
from core_runtime.evaluation.arguments.draw import Draw, DrawnArgument, DrawnClaim, WordPools
from core_runtime.evaluation.arguments.quantifiers import people, things

_PLAIN = WordPools()
_LETTERS = WordPools(events=words.LETTERS)
_PAST = WordPools(events=words.PAST_EVENTS)
_CONTRACTED = WordPools(contracted=True)
_TITLED = WordPools(individuals=words.TITLED_NAMES)
_SPELLED = WordPools(adjectives=words.NEUTRAL_ADJECTIVES, nouns=words.SPELLED_ROLES)
_IRREGULAR = WordPools(
    individuals=words.PET_NAMES,
    adjectives=words.NEUTRAL_ADJECTIVES,
    lead_nouns=words.IRREGULAR_CREATURES,
    nouns=words.CREATURE_ROLES,
)
_MADE_UP = WordPools(individuals=words.PET_NAMES, adjectives=words.THING_ADJECTIVES, nouns=words.MADE_UP_NOUNS)
_ANIMALS = WordPools(individuals=words.ANIMALS, adjectives=words.THING_ADJECTIVES)
_CLIENTS = WordPools(adjectives=words.STATUSES, nouns=words.CLIENTS)


@dataclass(frozen=True, slots=True)
class ArgumentBand:
    """How to generate one band: the argument's form, its irrelevant premises, and the words to use.

    `asks` is the probability that the conclusion is worded as a question, where it can be.
    """

    name: str
    form: Callable[[Draw], DrawnArgument]
    distractor: Callable[[Draw], DrawnClaim]
    pools: WordPools = _PLAIN
    asks: float = 0.15


BANDS = (
    ArgumentBand("modus_ponens", clauses.modus_ponens, about_events),
    ArgumentBand("modus_tollens", clauses.modus_tollens, about_events),
    ArgumentBand("affirming_the_consequent", clauses.affirming_the_consequent, about_events),
    ArgumentBand("denying_the_antecedent", clauses.denying_the_antecedent, about_events),
    ArgumentBand("conditional_chain", clauses.chain, about_events),
    ArgumentBand("hypothetical_syllogism", clauses.hypothetical_syllogism, about_events),
    ArgumentBand("trailing_if", clauses.trailing_if, about_events),
    ArgumentBand("only_if", clauses.only_if, about_events),
    ArgumentBand("unless", clauses.unless, about_events),
    ArgumentBand("if_and_only_if", clauses.biconditional, about_events),
    ArgumentBand("either_or", clauses.disjunction, about_events),
    ArgumentBand("dilemma", clauses.dilemma, about_events),
    ArgumentBand("compound_condition", clauses.compound_condition, about_events),
    ArgumentBand("sentence_negation", clauses.sentence_negation, about_events),
    ArgumentBand("mixed_connectives", clauses.mixed_connectives, about_events),
    ArgumentBand("letters", clauses.conditional, about_events, _LETTERS, asks=0),
    ArgumentBand("past_tense", clauses.mixed_connectives, about_events, _PAST),
    ArgumentBand("contractions", clauses.conditional, about_events, _CONTRACTED),
    ArgumentBand("inconsistent_clauses", clauses.clashing_clauses, about_events),
    ArgumentBand("both_either_neither_subjects", clauses.paired_subjects, about_individuals),
    ArgumentBand("both_either_neither_properties", clauses.paired_properties, about_individuals),
    ArgumentBand("not_both", clauses.not_both, about_individuals),
    ArgumentBand("personal_pronouns", clauses.personal_pronoun, about_individuals),
    ArgumentBand("valid_syllogism", classes.valid_syllogism, about_classes),
    ArgumentBand("refuted_syllogism", classes.refuted_syllogism, about_classes),
    ArgumentBand("any_syllogism", classes.any_syllogism, about_classes),
    ArgumentBand("existential_import", classes.existential_import, about_classes),
    ArgumentBand("conversion", classes.conversion, about_classes),
    ArgumentBand("sorites", classes.sorites, about_classes),
    ArgumentBand("not_all", classes.not_all, about_classes),
    ArgumentBand("only", classes.only, about_classes),
    ArgumentBand("relative_clauses", classes.relative_clause, about_classes),
    ArgumentBand("regular_plurals", classes.class_chain, about_classes),
    ArgumentBand("plural_spellings", classes.class_chain, about_classes, _SPELLED),
    ArgumentBand("irregular_plurals", classes.class_chain, about_classes, _IRREGULAR),
    ArgumentBand("made_up_plurals", classes.class_chain, about_classes, _MADE_UP),
    ArgumentBand("names_and_titles", classes.instance, about_classes, _TITLED),
    ArgumentBand("closing_questions", classes.instance, about_classes, asks=1),
    ArgumentBand("class_verbs", classes.class_verb, about_classes),
    ArgumentBand("class_contractions", classes.relative_clause, about_classes, _CONTRACTED),
    ArgumentBand("verb_direction", classes.verb_direction, about_individuals, _ANIMALS),
    ArgumentBand("verb_rules", classes.verb_rule, about_individuals, _ANIMALS),
    ArgumentBand("adjective_things", partial(classes.adjective_classes, things), about_individuals, _ANIMALS),
    ArgumentBand("adjective_people", partial(classes.adjective_classes, people), about_individuals),
    ArgumentBand("someone_rules", classes.someone_rule, about_individuals),
    ArgumentBand("something_rules", classes.something_rule, about_individuals, _ANIMALS),
    ArgumentBand("a_customer_the_customer", classes.class_rule, about_individuals, _CLIENTS),
    ArgumentBand("inconsistent_classes", classes.clashing_classes, about_classes),
)
