# One image for servers, Celery workers and task pods. Build it from the repository's root:
#   docker build -f deploy/Dockerfile -t verdag:0.1.0 .
FROM python:3.11-slim

# tini reaps what tasks leave behind, and passes signals on.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends tini \
    && rm -rf /var/lib/apt/lists/*

# pip compiles the bytecode, without which each pod would take twice as long to import Airflow.
RUN --mount=type=bind,target=/source \
    pip install --no-cache-dir "/source[postgres,kubernetes,celery,redis]"

RUN useradd --uid 50000 --create-home verdag \
    && install --directory --owner verdag /var/lib/verdag /opt/verdag/dags
USER 50000
WORKDIR /home/verdag
ENV VERDAG_HOME=/var/lib/verdag VERDAG_DAGS=/opt/verdag/dags

EXPOSE 8080
ENTRYPOINT ["tini", "--"]
CMD ["verdag", "serve", "--host", "0.0.0.0"]
