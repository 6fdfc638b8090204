FROM python:3.15-slim AS build
RUN pip install --no-cache-dir 'uv>=0.14,<1'
ENV UV_PROJECT_ENVIRONMENT=/opt/pennant UV_COMPILE_BYTECODE=1 UV_PYTHON_DOWNLOADS=never
WORKDIR /source
COPY pyproject.toml uv.lock ./
RUN uv sync --locked --no-dev --extra notify --no-cache --no-install-project
COPY README.md LICENSE ./
COPY app app
COPY migrations migrations
COPY templates templates
RUN uv sync --locked --no-dev --extra notify --no-cache --no-editable

FROM python:3.15-slim
COPY --from=build /opt/pennant /opt/pennant
RUN useradd --uid 10001 --create-home pennant && install -d -o pennant /data
# /data holds the compiled simulator, and the SQLite database unless another is configured.
ENV PATH=/opt/pennant/bin:$PATH XDG_DATA_HOME=/data XDG_CACHE_HOME=/data/cache
USER 10001
WORKDIR /data
VOLUME /data
EXPOSE 8000
HEALTHCHECK --start-period=60s CMD ["python", "-c", "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/healthz', timeout=5)"]
CMD ["pennant", "serve", "--host", "0.0.0.0"]
