import subprocess
import sysconfig
from pathlib import Path

import tertulia

ROOT = Path(__file__).parents[2]
COMMAND = Path(sysconfig.get_path("scripts"), "tertulia")


def command(*arguments, status=0, input=None):
    done = subprocess.run(
        [COMMAND, *arguments], capture_output=True, encoding="utf-8", input=input, check=False
    )
    assert done.returncode == status, done.stderr
    return done


def project_of(source, **others):
    project = tertulia.Project()
    for name, text in {"ana": source, **others}.items():
        project.add_agent(name, text)
    return project


def market():
    """Sellers who record a sale at a random price each second."""
    manifest = """
        [parameters]
        sellers = { default = 2, integer = true }
        mood = "calm"
        [[agents]]
        source = "seller.asl"
        count = "${sellers}"
        beliefs = ["mood(${mood})"]
    """
    seller = """
        !sell(3).
        +!sell(0).
        +!sell(N) : mood(Mood)
           <- .wait(1000); Price = math.random(10);
              .record(sales, [price(Price), mood(Mood), lot(box(N))]);
              .metric_add(income, Price); !sell(N - 1).
    """
    Path("market").mkdir(exist_ok=True)
    Path("market/tertulia.toml").write_text(manifest)
    Path("market/seller.asl").write_text(seller)
    return tertulia.Project.from_toml(manifest, {"seller.asl": seller})
