# One image for servers, Celery workers and task pods. Build it from the repository's root:
#   docker build -f deploy/Dockerfile -t verdag:0.1.0 .
# The base is any image of Debian 12 or later. If it has no Python with pip, it gets Debian's.
ARG BASE=python:3.11-slim
FROM $BASE

# tini reaps what tasks leave behind, and passes signals on.
RUN apt-get update \
    && DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends \
        tini $(python3 -m pip --version >/dev/null 2>&1 || echo python3-pip) \
    && apt-get clean \
    && rm -rf /var/lib/apt/lists/*

# uv does the work several times as fast as pip, and does not stay in the image.
# Without bytecode, each pod would take twice as long to import Airflow.
RUN --mount=type=bind,target=/source --mount=type=cache,target=/root/.cache \
    python3 -m pip install --constraint /source/constraints.txt --target /tmp/uv uv \
    && /tmp/uv/bin/uv pip install --system --break-system-packages --link-mode copy --compile-bytecode \
        --constraint /source/constraints.txt "/source[postgres,kubernetes,celery,redis]" \
    && install -D --mode 644 /source/constraints.txt /opt/verdag/constraints.txt \
    && rm -rf /tmp/uv

RUN useradd --uid 50000 --create-home verdag \
    && install --directory --owner verdag /var/lib/verdag /opt/verdag/dags
USER 50000
WORKDIR /home/verdag
# Nothing in a container outlives its server, so tasks stop with it.
ENV VERDAG_HOME=/var/lib/verdag VERDAG_DAGS=/opt/verdag/dags VERDAG_ORPHAN_TIMEOUT=0

EXPOSE 8080
ENTRYPOINT ["tini", "--"]
CMD ["verdag", "serve", "--host", "0.0.0.0"]
