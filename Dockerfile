FROM --platform=$BUILDPLATFORM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG TARGETOS TARGETARCH VERSION=dev
RUN GOOS=$TARGETOS GOARCH=$TARGETARCH make build VERSION="$VERSION" && mkdir /src/data

# The base holds CA certificates and little else. Time zones are in the binary.
FROM gcr.io/distroless/static-debian12:nonroot
COPY --from=build /src/bin/heed /usr/local/bin/heed
# A new volume takes its owner from this folder.
COPY --from=build --chown=65532:65532 /src/data /data
USER 65532:65532
ENV HEED_ADDR=:8080 HEED_DATA_DIR=/data HEED_LOG_FORMAT=json
VOLUME /data
EXPOSE 8080
ENTRYPOINT ["/usr/local/bin/heed"]
CMD ["serve"]
