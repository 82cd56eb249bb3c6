FROM python:3.11-slim-bookworm AS build
RUN pip install --no-cache-dir uv==0.14.0
ENV UV_PROJECT_ENVIRONMENT=/opt/upcard UV_PYTHON_DOWNLOADS=never UV_COMPILE_BYTECODE=1
WORKDIR /source
# The dependencies have a layer of their own, which a change to the code leaves cached.
COPY pyproject.toml uv.lock ./
RUN uv sync --frozen --no-dev --no-install-project
COPY . .
RUN uv sync --locked --no-dev --no-editable

FROM python:3.11-slim-bookworm
RUN useradd --uid 10001 --create-home upcard && install -d -o upcard -m 700 /data
COPY --from=build /opt/upcard /opt/upcard
# Without UPCARD_REDIS, the embedded store is in /data/upcard.
ENV PATH=/opt/upcard/bin:$PATH UPCARD_HOST=0.0.0.0 XDG_DATA_HOME=/data
USER 10001
VOLUME /data
EXPOSE 8000
HEALTHCHECK --interval=5s --timeout=5s --start-period=30s CMD ["upcard", "ready"]
ENTRYPOINT ["upcard"]
CMD ["serve"]
