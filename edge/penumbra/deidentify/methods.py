"""The ways to hide a person, by name."""

from dataclasses import dataclass, replace

from penumbra.common.errors import InputError


@dataclass(frozen=True)
class Recipe:
    """The steps that hide a person, and their strengths. 0 leaves a step out.

    The units are the paper's, which suit a person up to 180 pixels tall.
    """

    line_length: int = 0  #: L in pixels, or vL in voxels where a blur follows
    blur_reach: int = 0  #: a, in voxels
    compress_intensity: bool = False
    solid: bool = False  #: one flat colour, whatever the rest says


PAPER_PRESETS = {
    **{f"blur-{a}": Recipe(blur_reach=a) for a in (2, 4)},
    **{f"lic-{length}": Recipe(line_length=length) for length in (10, 20)},
    **{f"vlic-{vl}-blur-{a}": Recipe(vl, a) for vl in (2, 5) for a in (2, 4)},
}
RECIPES = {
    "lic-blur": PAPER_PRESETS["vlic-2-blur-2"],
    "blur": PAPER_PRESETS["blur-4"],
    "lic": PAPER_PRESETS["lic-20"],
    "silhouette": Recipe(solid=True),
    **PAPER_PRESETS,
}
SALIENCE = "salience"  #: replaces the whole picture, so it has no recipe
DEFAULT_METHOD = "lic-blur"
METHODS = (SALIENCE, *RECIPES)


def recipe_for(method: str, *, compress_intensity: bool = False) -> Recipe | None:
    """Look a method up by its name. None stands for `salience`."""
    if method.lower() not in METHODS:
        raise InputError(f"There is no method {method!r}", f"Choose from {', '.join(METHODS)}")
    recipe = RECIPES.get(method.lower())
    if not compress_intensity:
        return recipe
    if recipe is None or recipe.solid:
        raise InputError(
            f"The method {method} keeps no colours to fade", "Leave out --compress-intensity"
        )
    return replace(recipe, compress_intensity=True)
