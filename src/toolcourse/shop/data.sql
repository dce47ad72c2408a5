-- Every person, order and review here is made up. Prices are in euros.

CREATE TABLE customers (
    id TEXT PRIMARY KEY, name TEXT NOT NULL, email TEXT NOT NULL, city TEXT NOT NULL, points INTEGER NOT NULL
);
INSERT INTO customers VALUES
    ('C-101', 'Amara Okafor', 'amara@example.com', 'Utrecht', 1450),
    ('C-102', 'Jonas Berg', 'jonas@example.com', 'Oslo', 320),
    ('C-103', 'Mei Tanaka', 'mei@example.com', 'Lisbon', 1000),
    ('C-104', 'Sean O''Brien', 'sean@example.com', 'Dublin', 999),
    ('C-105', 'Lucia Romero', 'lucia@example.com', 'Madrid', 2780),
    ('C-106', 'Tomas Novak', 'tomas@example.com', 'Berlin', 0);

CREATE TABLE products (
    sku TEXT PRIMARY KEY, name TEXT NOT NULL, category TEXT NOT NULL, price REAL NOT NULL, stock INTEGER NOT NULL
);
INSERT INTO products VALUES
    ('P-01', 'City Bike', 'bikes', 549.0, 7),
    ('P-02', 'Gravel Bike', 'bikes', 1290.0, 3),
    ('P-03', 'Folding Bike', 'bikes', 799.0, 0),
    ('P-04', 'Helmet', 'safety', 59.0, 24),
    ('P-05', 'Front Light', 'safety', 34.5, 41),
    ('P-06', 'Rear Light', 'safety', 19.5, 38),
    ('P-07', 'Inner Tube', 'parts', 6.5, 120),
    ('P-08', 'Chain', 'parts', 27.0, 15),
    ('P-09', 'Saddle', 'parts', 72.0, 9),
    ('P-10', 'Floor Pump', 'accessories', 42.0, 11),
    ('P-11', 'U-Lock', 'accessories', 64.0, 0),
    ('P-12', 'Rider''s Gloves', 'accessories', 24.0, 18);

CREATE TABLE orders (
    id TEXT PRIMARY KEY,
    customer_id TEXT NOT NULL REFERENCES customers,
    sku TEXT NOT NULL REFERENCES products,
    quantity INTEGER NOT NULL,
    total REAL NOT NULL,
    status TEXT NOT NULL,
    placed_on TEXT NOT NULL,
    parcel_id TEXT
);
INSERT INTO orders VALUES
    ('BK-1001', 'C-101', 'P-01', 1, 549.0, 'shipped', '2026-05-04', 'PX-7001'),
    ('BK-1002', 'C-102', 'P-04', 2, 118.0, 'processing', '2026-05-06', NULL),
    ('BK-1003', 'C-101', 'P-05', 1, 34.5, 'delivered', '2026-04-12', 'PX-7002'),
    ('BK-1004', 'C-103', 'P-02', 1, 1290.0, 'delivered', '2026-04-15', 'PX-7003'),
    ('BK-1005', 'C-104', 'P-07', 4, 26.0, 'cancelled', '2026-04-20', NULL),
    ('BK-1006', 'C-105', 'P-09', 1, 72.0, 'shipped', '2026-05-03', 'PX-7004'),
    ('BK-1007', 'C-102', 'P-10', 1, 42.0, 'delivered', '2026-04-02', 'PX-7005'),
    ('BK-1008', 'C-105', 'P-03', 1, 799.0, 'processing', '2026-05-07', NULL),
    ('BK-1009', 'C-104', 'P-11', 1, 64.0, 'delivered', '2026-04-22', 'PX-7006'),
    ('BK-1010', 'C-103', 'P-06', 2, 39.0, 'shipped', '2026-05-05', 'PX-7007'),
    ('BK-1011', 'C-101', 'P-08', 1, 27.0, 'processing', '2026-05-08', NULL),
    ('BK-1012', 'C-105', 'P-12', 3, 72.0, 'delivered', '2026-03-30', 'PX-7008');

-- A refund with a request_key can be recorded only once.
CREATE TABLE refunds (
    id INTEGER PRIMARY KEY,
    order_id TEXT NOT NULL REFERENCES orders,
    amount REAL NOT NULL,
    reason TEXT NOT NULL DEFAULT '',
    request_key TEXT UNIQUE
);

CREATE TABLE help_articles (id INTEGER PRIMARY KEY, title TEXT NOT NULL, body TEXT NOT NULL);
INSERT INTO help_articles (title, body) VALUES
    ('Returns', 'Return any unused item within 30 days of delivery for a full refund.'),
    ('Refund times', 'A refund reaches your card within 5 working days.'),
    ('Delivery times', 'Delivery takes 2 days for parts and 5 days for a bike.'),
    ('Delivery costs', 'Delivery is free from 50 euros, and 4.95 euros below that.'),
    ('Damaged parcels', 'Send us a photo within 7 days of delivery and we will replace the item.'),
    ('Warranty', 'A bike frame has a 5-year warranty, and parts have 2 years.'),
    ('Choosing a frame size', 'Measure your inside leg, then use the size table on the page of the bike.'),
    ('Helmet fit', 'A helmet should sit level, two fingers above your eyebrows.'),
    ('Loyalty points', 'You earn 1 point for each euro. Rewards start at 1,000 points.'),
    ('Cancelling an order', 'You can cancel an order until it has shipped.');

CREATE TABLE reviews (
    id INTEGER PRIMARY KEY, sku TEXT NOT NULL REFERENCES products, stars INTEGER NOT NULL, body TEXT NOT NULL
);
INSERT INTO reviews (sku, stars, body) VALUES
    ('P-01', 5, 'Quiet, upright and easy to carry upstairs.'),
    ('P-01', 4, 'Good in the rain. The bell is feeble.'),
    ('P-02', 5, 'Fast on the road and steady on forest tracks.'),
    ('P-04', 4, 'Light and airy, but it runs small.'),
    ('P-04', 5, 'The dial makes it easy to adjust with gloves on.'),
    ('P-05', 3, 'Bright, though the battery lasts only two evenings.'),
    ('P-09', 2, 'Still hard after a month.'),
    ('P-10', 5, 'The gauge is large and accurate.');
