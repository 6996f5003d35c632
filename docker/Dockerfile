# From the repository root: docker build -f docker/Dockerfile -t evipath .
FROM python:3.11-slim

COPY . /opt/evipath
RUN pip install --no-cache-dir -c /opt/evipath/constraints.txt /opt/evipath \
    && useradd --create-home --uid 1000 evipath \
    && install -d -o evipath /data \
    && install -d -m 1777 /var/cache/evipath

# Numba cannot keep compiled kernels beside a package that root owns. Any user may write
# here, so that --user works too.
ENV NUMBA_CACHE_DIR=/var/cache/evipath
USER evipath
WORKDIR /data
ENTRYPOINT ["evipath"]
CMD ["--help"]
