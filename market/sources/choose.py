"""Which source the settings name."""

from ...core.errors import BadInput
from ...core.services import Services
from .base import Source


def open_source(services: Services) -> Source:
    settings = services.settings
    if settings.demo:
        from .demo import DemoSource

        return DemoSource(services.now)
    folder = settings.data_dir
    if folder is None:
        from .online import OnlineSource

        return OnlineSource(settings)
    if not folder.is_dir():
        raise BadInput(f"data_dir {folder} is not a folder. Correct it, or unset it to use Yahoo.")
    for root in (folder, folder / "storage"):
        if (root / "parquet").is_dir():
            from .stockbench import StockBenchSource

            return StockBenchSource(root, folder, settings)
    from .folder import FolderSource

    return FolderSource(folder, settings)
