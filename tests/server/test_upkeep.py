from tickerdesk.core.llm import sdks
from tickerdesk.server.upkeep import warm_up

from support.desk import open_services
from support.models import LoopbackModel


class Watchful(LoopbackModel):
    def answer(self, path, headers, body):
        self.requests.append(path)
        return 404, b"{}"


async def test_warming_up_builds_the_models_and_sends_and_stores_nothing(tmp_path, monkeypatch):
    built, build = [], sdks.build_model

    def noted(endpoint, *rest):
        built.append(endpoint.model)
        return build(endpoint, *rest)

    monkeypatch.setattr(sdks, "build_model", noted)
    with Watchful() as model:
        async with open_services(tmp_path / "home", demo=True, **model.settings) as services:
            await warm_up(services)
    assert built == ["quick", "deep"]
    assert model.requests == [] and not (tmp_path / "home").exists()
