"""Measures every table and plot of docs/performance.md, and writes them into it."""
