"""Real tables whose causal truth is known, wholly or in part. Their rows are in the public data folder.

For GRAPHS, the truth has published "arcs". For TIERED it has "tiers", which are model-labelled, from common
sense and from the knowledge files of cmu-phil/example-causal-datasets.
"""

import os
from pathlib import Path

import pandas as pd

from . import tiers

DATA = Path(os.environ.get("SEPSET_BENCHMARK_DATA", Path(__file__).parents[3] / "shared")) / "data"
# "sachs-CONDITION" is one of the nine conditions; "chamber-ROWS" is the first rows of the reference run.
GRAPHS = ["sachs", "sachs-cd3cd28", "chamber-1000", "chamber-10000", "chamber"]
SACHS_TARGETS = {
    "cd3cd28": [],
    "icam2": [],
    "aktinhib": ["akt"],
    "g0076": ["pkc"],
    "psitect": ["pip2"],
    "u0126": ["mek"],
    "ly": ["pip3"],
    "pma": ["pkc"],
    "b2camp": ["pka"],
}
TIERED = {
    "abalone": "Sex,Rings < Length,Diam,Height,Shucked,Viscera,Shell < Whole",
    "adult": "age,race,sex,nat-count < *",
    "airfoil": "Chord,Attack,Velocity < Frequency,Displacement < Pressure",
    "auto": "modelyear,origin < cylinders,displacement,horsepower,weight < acceleration,mpg",
    "beans": "Class < *",
    "bike": "Hour,Season,Holiday,FunctioningDay < * < RentedBikeCount",
    "boston": "CHAS,DIS,RAD < * < MEDV",
    "college": "sex,ses,iq < pe,cp",
    "concrete": "* < strength",
    "contraception": "wife-age,wife-relig,wife-educ,husb-educ < *",
    "cover": "Aspect,Elevation,Slope < Shade9,Shade12,Shade3,Type",
    "credit": "age,personal_status_sex,foreign_worker < * < credit_risk",
    "diabetes": "age,sex < * < target",
    "election": "age < educ < * < vote",
    "fires": "Region,month < Temperature,Ws,Rain,RH < FFMC,DMC,DC < ISI,BUI < FWI",
    "galton": "* < Height",
    "health": "* < mdvis",
    "hitters": "Years < * < Salary",
    "oil": "Country,Region,Basin name,Latitude,Longitude,Tectonic regime,Structural setting,Period,Lithology"
    " < Depth,Gross,Netpay,Porosity,Permeability,Oil density,Hydrocarbon type"
    " < Reservoir status,Oil recovery factor,Gas recovery factor,Condensate recovery factor",
    "pima": "Age,DiabetesPedigreeFunction < * < Outcome",
    "pulsar": "pulsar < *",
    "red": "* < density,pH < quality",
    "student": "sex,age,Medu,Fedu < * < G1 < G2 < G3",
    "watch": "age,gender,height,weight,device,activity < *",
    "white": "* < density,pH < quality",
    "yacht": "* < res-resist",
}
CATEGORIES = {"auto": ["origin"], "cover": ["Type"], "credit": ["purpose", "personal_status_sex", "housing"]}


def make(name: str):
    """A table and its truth."""
    if name in TIERED:
        table = pd.read_csv(DATA / ("messy/oil_reservoirs.csv" if name == "oil" else f"known/{name}.csv.gz"))
        table = table.astype(dict.fromkeys(CATEGORIES.get(name, []), "category"))
        return table, {"tiers": tiers.parse(TIERED[name], table.columns)}
    source, _, part = name.partition("-")
    table = pd.read_csv(DATA / f"known/{source}.csv.gz")
    condition = table.pop("env")
    if part:
        if source == "sachs":
            table = table[condition == part]
        else:
            table = table[condition == "reference"].head(int(part))
        table = table.loc[:, table.nunique() > 1].reset_index(drop=True)
    arcs = pd.read_csv(DATA / f"known/{source}.arcs.csv").itertuples(index=False, name=None)
    return table, {"arcs": [(a, b) for a, b in arcs if a in table and b in table]}


def experiment(name: str):
    """For "sachs" or "chamber": the table with a column `env`, its truth, and what each env acts on."""
    table = pd.read_csv(DATA / f"known/{name}.csv.gz")
    if name == "sachs":
        return table, make(name)[1], SACHS_TARGETS
    varying, truth = make("chamber-1000")
    targets = {env: [] if env == "reference" else [env.rpartition("_")[0]] for env in table["env"].unique()}
    targets = {env: names for env, names in targets.items() if set(names) <= set(varying)}
    kept = table.loc[table["env"].isin(list(targets)), [*varying, "env"]]
    return kept.reset_index(drop=True), truth, targets


def verdict(cause: str, effect: str, truth: dict) -> str | None:
    """An arrow is "right", "reversed" or "extra", or None where the truth does not say."""
    if "tiers" in truth:
        return tiers.verdict(cause, effect, truth["tiers"])
    if (cause, effect) in truth["arcs"]:
        return "right"
    return "reversed" if (effect, cause) in truth["arcs"] else "extra"


def score(directed, undirected, truth: dict) -> dict[str, float]:
    """Counts against the true DAG, not its class. In `errors`, an undecided edge counts half."""
    arrows = [verdict(a, b, truth) for a, b in directed]
    lines = [verdict(a, b, truth) for a, b in undirected]
    counts = {
        "right": arrows.count("right"),
        "reversed": arrows.count("reversed"),
        "undecided": lines.count("right") + lines.count("reversed"),
    }
    if "tiers" in truth:
        return counts
    extra, missing = (arrows + lines).count("extra"), len(truth["arcs"]) - sum(counts.values())
    errors = extra + missing + counts["reversed"] + counts["undecided"] / 2
    return counts | {"extra": extra, "missing": missing, "errors": errors}
