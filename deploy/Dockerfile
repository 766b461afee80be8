# Built from the archive: npm run archive && docker build -t warren deploy
FROM node:24-bookworm-slim

ADD warren-*.tar.gz /opt/
RUN install -d -o 1000 -g 1000 /var/lib/warren
ENV PATH=/opt/warren/bin:$PATH

USER 1000:1000
EXPOSE 3000
ENTRYPOINT ["warren"]
# Not as WARREN_* variables, which would win over a settings file.
CMD ["--host", "0.0.0.0", "--data-dir", "/var/lib/warren"]
