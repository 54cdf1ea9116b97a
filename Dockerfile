FROM python:3.11-slim-bookworm

RUN apt-get update \
    && apt-get install -y --no-install-recommends libreoffice-writer-nogui \
    && rm -rf /var/lib/apt/lists/*

COPY pyproject.toml constraints.txt README.md /source/
COPY faultbook /source/faultbook
COPY rag_assets /source/rag_assets
COPY rag_query /source/rag_query
COPY rag_store /source/rag_store
COPY workspace.yaml /workspace.yaml
RUN pip install --no-cache-dir --constraint /source/constraints.txt uv \
    && uv pip install --system --no-cache --compile-bytecode --constraint /source/constraints.txt "/source[celery]"

RUN useradd --create-home faultbook \
    && install -d -o faultbook /workspace /home/faultbook/.cache \
    && install -o faultbook -m 644 /source/rag_assets/defs/dagster.yaml /workspace/dagster.yaml
USER faultbook
ENV FAULTBOOK_HOME=/workspace DAGSTER_HOME=/workspace
ENTRYPOINT ["faultbook"]
