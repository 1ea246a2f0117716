"""Self-contained HTML pages. As files they fetch nothing, and all that users wrote stays text."""

from verdag.reports.html.run import run_page

__all__ = ["run_page"]
