# Build from the repository's root: docker build -f deploy/Dockerfile -t graft .
FROM node:24-bookworm AS build
WORKDIR /src
COPY . .
# Leaves dist/ and the locked production packages, laid out as the npm tarball is.
RUN cli/graft build \
 && npm prune --omit=dev --ignore-scripts \
 && mkdir -p /opt/graft/cli/launcher /opt/graft/deploy \
 && mv package.json dist node_modules /opt/graft \
 && mv cli/graft /opt/graft/cli \
 && mv cli/launcher/*.js /opt/graft/cli/launcher \
 && mv deploy/programs.json /opt/graft/deploy

# The full image, not the slim one: a copy's tests run with its compilers, make and Python.
FROM node:24-bookworm
ENV XDG_CACHE_HOME=/opt/cache GRAFT_DATA_DIR=/data GRAFT_HOST=0.0.0.0
COPY --from=mambaorg/micromamba:2.3.2 /bin/micromamba /usr/local/bin/
COPY --from=build /opt/graft /opt/graft
RUN apt-get update \
 && apt-get install -y --no-install-recommends tini \
 && ln -s /opt/graft/cli/graft /usr/local/bin/graft \
 && MAMBA_ROOT_PREFIX=/tmp/mamba graft exec true \
 && rm -rf /tmp/mamba /var/lib/apt/lists/* \
 && install -d -o node -g node -m 700 /data
USER node
VOLUME /data
EXPOSE 3000
ENTRYPOINT ["tini", "--", "graft"]
CMD ["serve"]
