# Two images of the backend: `--target cpu`, the default, and `--target cuda`.
FROM python:3.11-slim AS base
RUN useradd --create-home --uid 1000 arguendo && install --directory --owner arguendo /data
COPY constraints.txt docker/entry.py /opt/arguendo/
ENV PIP_CONSTRAINT=/opt/arguendo/constraints.txt PIP_NO_CACHE_DIR=1 PYTHONUNBUFFERED=1 \
    ARGUENDO_HOME=/data/state ARGUENDO_HOST=0.0.0.0 ARGUENDO_PORT=9090 HF_HOME=/data/models
VOLUME /data
EXPOSE 9090
HEALTHCHECK --interval=15s --start-period=60s CMD ["python", "/opt/arguendo/entry.py", "health"]
ENTRYPOINT ["arguendo"]
CMD ["serve"]

# PyPI's torch brings CUDA's libraries, and the host brings the driver.
FROM base AS cuda
RUN pip install torch
RUN --mount=target=/src pip install '/src[parquet,ray]'
ENV NVIDIA_DRIVER_CAPABILITIES=compute,utility
USER arguendo

FROM base AS cpu
RUN pip install --no-deps --index-url https://download.pytorch.org/whl/cpu torch
RUN --mount=target=/src pip install '/src[parquet,ray]'
USER arguendo
