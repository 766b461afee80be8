# Built from the package: npm pack --pack-destination deploy && docker build -t warren deploy
FROM node:24-bookworm-slim

RUN --mount=type=bind,target=/context \
    npm install --global --ignore-scripts --no-audit --no-fund /context/warren-*.tgz \
    && npm cache clean --force \
    && install -d -o node -g node /var/lib/warren

USER 1000:1000
EXPOSE 3000
ENTRYPOINT ["warren"]
# Not as WARREN_* variables, which would win over a settings file.
CMD ["--host", "0.0.0.0", "--data-dir", "/var/lib/warren"]
