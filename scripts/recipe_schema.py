"""Makes the JSON Schema of a recipe, for sync_settings.py. It agrees with apps/batch/recipe.c."""

import json
from typing import Any

Rule = dict[str, Any]

MOST_LIGHTS = 64
PER = {"enum": ["asset", "view"], "description": "What a value is drawn for. The default is asset."}
DRAW = {"$ref": "#/$defs/draw"}
NUMBER = {"$ref": "#/$defs/number"}


def closed(properties: Rule, *required: str) -> Rule:
    rule = {"type": "object", "properties": properties | {"comment": True}}
    return rule | {"required": list(required), "additionalProperties": False}


def numbers(count: int, item: Rule = NUMBER) -> Rule:
    return {"type": "array", "items": item, "minItems": count, "maxItems": count}


def either(description: str, *rules: Rule) -> Rule:
    return {"anyOf": [*rules, DRAW], "description": description}


DEFINITIONS = {
    "range": closed(
        {
            "range": numbers(2, {"type": "number"}),
            "power": {"type": "number", "minimum": -10, "maximum": 10},
            "per": PER,
        },
        "range",
    ),
    "choice": closed({"choice": {"type": "array", "minItems": 1}, "per": PER}, "choice"),
    "draw": {"anyOf": [{"$ref": "#/$defs/range"}, {"$ref": "#/$defs/choice"}]},
    "number": {"anyOf": [{"type": "number"}, DRAW]},
    "hex": {"type": "string", "pattern": "^#([0-9a-fA-F]{3}){1,2}$"},
}
LIGHT = {
    "type": either("The kind of light.", {"enum": ["point", "spot", "directional", "area"]}),
    "name": {"type": "string"},
    "color": either("Linear, or sRGB as #rrggbb.", NUMBER, numbers(3), {"$ref": "#/$defs/hex"}),
    "intensity": either("Candela; lux for a directional light; radiance for an area.", NUMBER),
    "watts": either("In place of intensity: the power, as Blender counts it.", NUMBER),
    "position": either("In the normalised world, which has +Z up.", numbers(3)),
    "direction": either("The way that the light travels.", numbers(3)),
    "look_at": either("In place of direction: the point that it faces.", numbers(3)),
    "rotation": either("In place of direction: Blender's Euler angles, in radians.", numbers(3)),
    "up": either("Which way an area's height runs.", numbers(3)),
    "shape": either("Of an area.", {"enum": ["rectangle", "disc"]}),
    "size": either("The width and height of an area.", NUMBER, numbers(2)),
    "radius": either("Of a point or a spot.", NUMBER),
    "angle": either("How wide a directional light looks, in degrees.", NUMBER),
    "inner_angle": either("Where a spot begins to fade, in degrees from its axis.", NUMBER),
    "outer_angle": either("Where a spot ends, in degrees from its axis.", NUMBER),
    "casts_shadow": either("With false, its light passes through the asset.", {"type": "boolean"}),
}


def with_draws(rule: Rule) -> Rule:
    """An option's rule in a scene file, widened to what a recipe may give it."""
    rules = rule.get("anyOf") or [{key: rule[key] for key in rule.keys() - {"description"}}]
    rules = [
        numbers(one["minItems"], {"anyOf": [one["items"], DRAW]}) if "minItems" in one else one
        for one in rules
    ]
    return either(rule["description"], *(dict(sorted(one.items())) for one in rules))


def make_recipe_schema(option_rules: dict[str, Rule]) -> str:
    """Each definition and option takes one line."""

    def lines(members: Rule, indent: int) -> str:
        return ",\n".join(f'{" " * indent}"{key}": {json.dumps(members[key])}' for key in members)

    def definition(name: str, members: Rule, required: list[str]) -> str:
        return (
            f'    "{name}": {{\n      "type": "object",\n'
            f'      "required": {json.dumps(required)},\n'
            f'      "properties": {{\n{lines(members | {"comment": True}, 8)}\n      }},\n'
            '      "additionalProperties": false\n    }'
        )

    section = {"$ref": "#/$defs/options"}
    lights = {"type": "array", "items": {"$ref": "#/$defs/light"}, "maxItems": MOST_LIGHTS}
    root: Rule = {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "Heliograph recipe",
    }
    root |= closed(
        {"$schema": {"type": "string"}, "version": {"const": 1}, "lights": lights}
        | dict.fromkeys(("settings", "cameras", "outputs"), section)
    )
    options = {name: with_draws(rule) for name, rule in option_rules.items()}
    options |= {
        name.replace("-", "_"): {"$ref": f"#/$defs/options/properties/{name}"}
        for name in option_rules
        if "-" in name
    }
    definitions = [
        lines(DEFINITIONS, 4),
        definition("light", LIGHT, ["type"]),
        definition("options", options, []),
    ]
    return "{\n" + lines(root, 2) + ',\n  "$defs": {\n' + ",\n".join(definitions) + "\n  }\n}\n"
