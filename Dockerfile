# The build runs on the builder's own platform, because its output is plain JavaScript.
FROM --platform=$BUILDPLATFORM node:24-alpine AS build
WORKDIR /src
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts --no-audit --no-fund
COPY . .
RUN npm run build
# COPY keeps the modes of the checkout, whose umask may have left its files unreadable to the image's user.
RUN mkdir /app && cp -R package.json LICENSE data dist manifests policies profiles /app && chmod -R u=rwX,go=rX /app

# dist/ holds every dependency, so the image has no node_modules.
FROM node:24-alpine
LABEL org.opencontainers.image.title="Kinship" \
      org.opencontainers.image.description="Makes Argo CD show what operators create" \
      org.opencontainers.image.licenses="Apache-2.0"
ENV NODE_ENV=production
WORKDIR /app
COPY --from=build /app ./
# Numeric, so that Kubernetes can verify runAsNonRoot.
USER 65532:65532
EXPOSE 8080
ENTRYPOINT ["node", "/app/dist/main.js"]
CMD ["run"]
