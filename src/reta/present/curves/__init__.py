"""Curves in words: their equation, summary, comparison, interpretation and worked steps."""

from reta.present.curves.wording import equation, equation_text, form_name

__all__ = ["equation", "equation_text", "form_name"]
