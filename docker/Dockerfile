FROM python:3.11-slim

# The default takes the CPU build of torch. For CUDA, pass an empty value.
ARG PIP_EXTRA_INDEX_URL=https://download.pytorch.org/whl/cpu
COPY . /src
RUN pip install --no-cache-dir --constraint /src/constraints.txt /src \
    && useradd --create-home arguendo \
    && install --directory --owner arguendo /data

USER arguendo
ENV ARGUENDO_HOME=/data/state HF_HOME=/data/models ARGUENDO_HOST=0.0.0.0
VOLUME /data
EXPOSE 9090
ENTRYPOINT ["arguendo"]
CMD ["serve"]
