"""The Learn page. Each lesson is one module, which course.py lists."""
