"""Runs attempts in pods."""

from verdag.executors.kubernetes.executor import KubernetesExecutor

__all__ = ["KubernetesExecutor"]
