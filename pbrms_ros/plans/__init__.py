"""Plan schemas: a designer fixes what they are sure of, and experience decides the rest."""

from pbrms_ros.plans.choices import ChoicePoint, Chooser, FirstOption, RandomOption
from pbrms_ros.plans.executor import Decision, Executor, Step
from pbrms_ros.plans.graphs import plan_graph, snmdp_graph
from pbrms_ros.plans.learned import Frozen, Learned, load_learned, save_learned
from pbrms_ros.plans.learners import MCESP, Learner, Sarsa
from pbrms_ros.plans.resolve import deterministic_plan, fix_choice
from pbrms_ros.plans.schema import NOEVENT, Action, Plan, State, Vocabulary, load_plan, save_plan
from pbrms_ros.plans.thresholds import ThresholdSearch

__all__ = [
    "MCESP",
    "NOEVENT",
    "Action",
    "ChoicePoint",
    "Chooser",
    "Decision",
    "Executor",
    "FirstOption",
    "Frozen",
    "Learned",
    "Learner",
    "Plan",
    "RandomOption",
    "Sarsa",
    "State",
    "Step",
    "ThresholdSearch",
    "Vocabulary",
    "deterministic_plan",
    "fix_choice",
    "load_learned",
    "load_plan",
    "plan_graph",
    "save_learned",
    "save_plan",
    "snmdp_graph",
]
