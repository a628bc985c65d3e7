"""The map and the modules in the formats of Gephi, Cytoscape and GSEA."""

from pathlib import Path

import pandas as pd
import pyarrow.csv

from genebraid.core.modules import Modules
from genebraid.io.table_text import rounded
from genebraid.plot.atlas import Atlas
from genebraid.reporting.graphml import graphml
from genebraid.reporting.printable import printable

# Gephi and Cytoscape draw a node about ten of their units wide.
GEPHI_UNITS = 20


def write_gmt(modules: Modules, labels: pd.Series, path: Path) -> None:
    genes = modules.members.groupby("module", sort=False)["gene"]
    rows = ([str(name), labels[name] or "na", *own] for name, own in genes)
    lines = ("\t".join(map(printable, row)) + "\n" for row in rows)
    path.write_text("".join(lines), encoding="utf-8", newline="\n")


def write_network(atlas: Atlas, folder: Path) -> None:
    """network.graphml, and the same as gephi_nodes.csv and gephi_edges.csv."""
    genes = atlas.genes
    # A gene in several modules has a node in each.
    repeated = genes["gene"].duplicated(keep=False)
    unique = genes["gene"].mask(repeated, genes["gene"] + " (" + genes["module"] + ")")
    names = unique.map(printable).to_numpy()
    labels = atlas.territories.set_index("module")["label"].to_dict()
    nodes = (
        genes.drop(columns="radius")
        .assign(
            module_label=[labels.get(module, "") for module in genes["module"]],
            color=genes["module"].map(atlas.colourings["module"].colours),
            size=GEPHI_UNITS * genes["radius"],
            x=GEPHI_UNITS * genes["x"],
            y=GEPHI_UNITS * genes["y"],
        )
        .round({"x": 2, "y": 2, "size": 2})
    )
    texts = nodes.columns.difference(nodes.select_dtypes(["number", "bool"]).columns)
    nodes[texts] = nodes[texts].map(printable, na_action="ignore")
    nodes = rounded(nodes.rename(columns={"gene": "label"}))
    edges = rounded(atlas.edges)
    with (folder / "network.graphml").open("wb") as file:
        file.writelines(graphml(pd.DataFrame({"name": names}).join(nodes), edges))

    source, target = atlas.ends
    ends = pd.DataFrame({"Source": names[source], "Target": names[target], "Type": "Undirected"})
    attributes = edges.drop(columns=["source", "target"])
    for name, table in {
        "nodes": pd.DataFrame({"Id": names}).join(nodes.rename(columns={"label": "Label"})),
        "edges": ends.join(attributes.rename(columns={"weight": "Weight"})),
    }.items():
        with (folder / f"gephi_{name}.csv").open("wb") as file:
            pyarrow.csv.write_csv(pyarrow.Table.from_pandas(table, preserve_index=False), file)
