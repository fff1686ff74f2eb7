"""Collects raw evidence about a host. It writes nothing and needs no root."""
