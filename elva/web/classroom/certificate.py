"""The certificate that lets the room's browsers use a microphone. It vouches for one address."""

import datetime
import ipaddress
from dataclasses import dataclass
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.x509.oid import ExtendedKeyUsageOID, NameOID

from elva.storage import private_folder, write_atomic

_LIFE = datetime.timedelta(days=365)
_DAY = datetime.timedelta(days=1)


@dataclass(frozen=True)
class Certificate:
    """A file that holds a certificate and its key, and what a browser shows of it."""

    path: Path
    fingerprint: str


def certificate_for(address: str) -> Certificate:
    """The certificate of `address`. It is kept, so that each device is warned only once."""
    path = private_folder("classroom") / f"{address}.pem"
    now = datetime.datetime.now(datetime.UTC)
    found = _read(path)
    if found is None or not found.not_valid_before_utc < now < found.not_valid_after_utc - _DAY:
        found = _make(path, address, now)
    return Certificate(path, found.fingerprint(hashes.SHA256()).hex(" ").upper())


def _read(path: Path) -> x509.Certificate | None:
    try:
        serialization.load_pem_private_key(path.read_bytes(), None)
        return x509.load_pem_x509_certificate(path.read_bytes())
    except (OSError, ValueError):
        return None


def _make(path: Path, address: str, now: datetime.datetime) -> x509.Certificate:
    key = ec.generate_private_key(ec.SECP256R1())
    name = x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, "elva classroom")])
    place = x509.IPAddress(ipaddress.ip_address(address))
    made = (
        x509.CertificateBuilder(name, name, key.public_key(), x509.random_serial_number())
        .not_valid_before(now - _DAY)  # a tablet's clock may be behind
        .not_valid_after(now + _LIFE)
        .add_extension(x509.SubjectAlternativeName([place]), critical=False)
        .add_extension(x509.BasicConstraints(ca=False, path_length=None), critical=True)
        .add_extension(x509.ExtendedKeyUsage([ExtendedKeyUsageOID.SERVER_AUTH]), critical=False)
        .sign(key, hashes.SHA256())
    )
    pem = serialization.Encoding.PEM
    secret = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    write_atomic(path, secret + made.public_bytes(pem))
    path.chmod(0o600)
    return made
