"""Runs attempts in pods."""

from verdag.engine.executors.kubernetes.executor import KubernetesExecutor

__all__ = ["KubernetesExecutor"]
