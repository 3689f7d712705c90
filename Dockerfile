# ./dev package && docker build --tag weir .
FROM debian:12-slim AS unpacked
ADD build/packages/weir-*-linux-x86_64.tar.gz /unpacked/
RUN mv /unpacked/weir-* /opt/weir

FROM debian:12-slim
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --create-home --home-dir /data weir
COPY --from=unpacked /opt/weir /opt/weir
ENV PATH=/opt/weir/bin:$PATH
# A number, so that an orchestrator can tell that it is not root.
USER 10001
WORKDIR /data
ENTRYPOINT ["weir"]
CMD ["--help"]
