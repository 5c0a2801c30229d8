"""Geometric Texton Theory: the likeliest forms of local structure, and the classes they induce."""

from striate.gtt.black import apodized_distance
from striate.gtt.classes import CLASSES, classify, plot_classes
from striate.gtt.controls import Controls, run_controls
from striate.gtt.icons import NORMS, icon
from striate.gtt.leaves import dead_leaves
from striate.gtt.model import TemplateModel
from striate.gtt.mosaic import iconize, patch_icons
from striate.gtt.parameters import fit_templates, step_blur
from striate.gtt.patches import PatchStudy, ml_patches
from striate.gtt.profiles import ml_profiles
from striate.gtt.report import write_report
from striate.gtt.study import ProfileStudy

__all__ = [
    "CLASSES",
    "NORMS",
    "Controls",
    "PatchStudy",
    "ProfileStudy",
    "TemplateModel",
    "apodized_distance",
    "classify",
    "dead_leaves",
    "fit_templates",
    "icon",
    "iconize",
    "ml_patches",
    "ml_profiles",
    "patch_icons",
    "plot_classes",
    "run_controls",
    "step_blur",
    "write_report",
]
